"""What every command shares, built-in or not. `hardwon.cli` is its public name."""

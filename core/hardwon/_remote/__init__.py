"""What providers behind an HTTP API share. Its public name is `hardwon.remote`."""

"""The built-in kinds of guard. Each is a module that follows the GuardKind protocol."""

package dev.keystamp.cli;

/** Ends a command with a message for its user. */
final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  final Exit exit;

  Failure(Exit exit, String message) {
    super(message, null, false, false);
    this.exit = exit;
  }
}

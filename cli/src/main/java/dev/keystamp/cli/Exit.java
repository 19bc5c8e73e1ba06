package dev.keystamp.cli;

/** How a command ended. */
enum Exit {
  DONE(0),
  /** The command worked, and its answer is no. */
  NEGATIVE(1),
  MISUSE(2),
  REDIS(3),
  BROKEN(4);

  final int code;

  Exit(int code) {
    this.code = code;
  }
}

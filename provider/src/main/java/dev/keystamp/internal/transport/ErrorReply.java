package dev.keystamp.internal.transport;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisRefusedException;
import dev.keystamp.internal.config.ConnectionSettings.Address;

/** An error from Redis, and what it means for the command that got it. */
record ErrorReply(Meaning meaning, String text) {

  /** With all but the last two the command had no effect, so even a write may be sent again. */
  enum Meaning {
    /** The slot has another master. */
    MOVED,
    /** The keys are on the node that is importing the slot. */
    ASK,
    /** The slot cannot be served just now, but the node is well. */
    SLOT_NOT_READY,
    /** The node serves nothing just now. */
    NODE_NOT_READY,
    /** The node has become a replica. */
    DEMOTED,
    /** The node needs the script's source. */
    NO_SCRIPT,
    /** The user is not logged in or lacks a permission. */
    DENIED,
    /** Any other error. */
    REFUSED
  }

  static ErrorReply of(String text) {
    Meaning meaning =
        switch (text.split(" ", 2)[0]) {
          case "MOVED" -> Meaning.MOVED;
          case "ASK" -> Meaning.ASK;
          case "TRYAGAIN" -> Meaning.SLOT_NOT_READY;
          case "CLUSTERDOWN" ->
              text.contains("not served") ? Meaning.SLOT_NOT_READY : Meaning.NODE_NOT_READY;
          case "LOADING", "MASTERDOWN", "BUSY" -> Meaning.NODE_NOT_READY;
          case "READONLY" -> Meaning.DEMOTED;
          case "NOSCRIPT" -> Meaning.NO_SCRIPT;
          case "NOAUTH", "WRONGPASS", "NOPERM" -> Meaning.DENIED;
          default -> meaningOfWords(text);
        };
    return new ErrorReply(meaning, text);
  }

  /** Errors raised inside a script have no code of their own, and their words vary by version. */
  private static Meaning meaningOfWords(String text) {
    if (text.contains("The user executing the script") || text.contains("ACL failure in script")) {
      return Meaning.DENIED;
    }
    if (text.contains("-READONLY ")) {
      return Meaning.DEMOTED;
    }
    return text.startsWith("ERR max number of clients") ? Meaning.NODE_NOT_READY : Meaning.REFUSED;
  }

  /** Where a redirection leads. */
  Address target(Address from) {
    int colon = text.lastIndexOf(':');
    String host = text.substring(text.lastIndexOf(' ') + 1, colon);
    return Replies.address(host, Integer.parseInt(text.substring(colon + 1)), from);
  }

  RedisAccessException toFailure(Address from) {
    // A script that deletes a key of a moving slot cannot make it again. It has half run, so it is
    // not sent again, but the trouble ends with the move.
    boolean brokeOff = text.contains("non local key") || text.contains("during rehashing");
    return meaning == Meaning.REFUSED && !brokeOff
        ? new RedisRefusedException(message(from), null, true)
        : toFailure(from, meaning == Meaning.DENIED);
  }

  /** The failure of a command that Redis refuses only when it or Keystamp is set up wrongly. */
  RedisAccessException toSetupFailure(Address from) {
    return toFailure(from, meaning == Meaning.DENIED || meaning == Meaning.REFUSED);
  }

  private RedisAccessException toFailure(Address from, boolean setup) {
    return setup ? Failures.setup(message(from), null) : Failures.outage(message(from));
  }

  private String message(Address from) {
    return "Redis at " + from + " answered: " + text;
  }
}

package dev.keystamp.internal.transport.connection;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisRefusedException;
import dev.keystamp.RedisSetupException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.util.regex.Pattern;

/** An error from Redis, and what it means for the command that got it. */
public record ErrorReply(Meaning meaning, String text) {
  /** Refusals that Redis makes before a script's first write, or before the script begins. */
  private static final Pattern BEFORE_ANY_WRITE =
      Pattern.compile("^(NOAUTH|WRONGPASS|NOPERM|CROSSSLOT) |(^|-)OOM ");

  /** Redis 6 wraps the code of an error inside a script in a sentence of its own. */
  private static final Pattern WRITES_OFF = Pattern.compile("(^|-)(NOREPLICAS|MISCONF) ");

  /** With all but the last two the command had no effect, so even a write may be sent again. */
  public enum Meaning {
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
    /** The node serves reads, but takes no writes for want of replicas or of a disk. */
    WRITES_OFF,
    /** The command is larger than the node allows. It hangs up after saying so. */
    TOO_LARGE,
    /** The user is not logged in or lacks a permission. */
    DENIED,
    /** Any other error. */
    REFUSED
  }

  static ErrorReply of(String text) {
    Meaning meaning =
        switch (text.split(" ", 2)[0]) {
          case "MOVED" -> text.contains(" ?:") ? Meaning.SLOT_NOT_READY : Meaning.MOVED;
          case "ASK" -> text.contains(" ?:") ? Meaning.SLOT_NOT_READY : Meaning.ASK;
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
    if (WRITES_OFF.matcher(text).find()) {
      return Meaning.WRITES_OFF;
    }
    if (text.startsWith("ERR Protocol error: invalid bulk length")) {
      return Meaning.TOO_LARGE;
    }
    return text.startsWith("ERR max number of clients") ? Meaning.NODE_NOT_READY : Meaning.REFUSED;
  }

  /** Where a redirection leads. */
  public Address target(Address from) {
    int colon = text.lastIndexOf(':');
    String host = text.substring(text.lastIndexOf(' ') + 1, colon);
    return Replies.address(host, Integer.parseInt(text.substring(colon + 1)), from);
  }

  /** The failure of a caller's command. */
  public RedisAccessException toFailure(Address from) {
    String message = "Redis at " + from + " answered: " + text;
    boolean mayHaveRun = !BEFORE_ANY_WRITE.matcher(text).find();
    return switch (meaning) {
      case DENIED -> new RedisSetupException(message, null, mayHaveRun);
      case TOO_LARGE ->
          new RedisRefusedException(
              message + ". The value is larger than its proto-max-bulk-len", null, false);
      // A script that deletes a key of a moving slot cannot make it again. It has half run, so it
      // is not sent again, but the trouble ends with the move.
      case REFUSED ->
          text.contains("non local key") || text.contains("during rehashing")
              ? new RedisUnavailableException(message, null, true)
              : new RedisRefusedException(message, null, mayHaveRun);
      default -> Failures.unavailable(message);
    };
  }

  /** The failure of a command that Redis refuses only when it or Keystamp is set up wrongly. */
  public RedisAccessException toSetupFailure(Address from) {
    String message = "Redis at " + from + " answered: " + text;
    return meaning == Meaning.DENIED || meaning == Meaning.REFUSED
        ? Failures.setup(message, null)
        : Failures.unavailable(message);
  }
}

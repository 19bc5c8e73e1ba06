package dev.keystamp.spi.observe;

import java.util.List;
import java.util.Optional;

/**
 * Whether Redis answers.
 *
 * @param masters the addresses of the masters, sorted; empty if they could not be found
 * @param failure why one of them did not answer, in words that hold no password
 */
public record Health(List<String> masters, Optional<String> failure) {
  /** Copies the list. */
  public Health {
    masters = List.copyOf(masters);
  }

  /** Tells whether every master answered. */
  public boolean up() {
    return failure.isEmpty();
  }
}

package dev.keystamp.internal.codec;

import org.jspecify.annotations.Nullable;

/**
 * A key or index key given by its stored text, for tools that lack the application's classes. It is
 * no record, because an index that ignores case refuses records.
 */
public final class KeyText {
  private final String text;

  /** The text is taken as it is. */
  public KeyText(String text) {
    this.text = text;
  }

  public String text() {
    return text;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyText that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }
}

package dev.keystamp.internal.codec.value.graph;

import java.util.Arrays;

/** The classes that a payload has named so far, in that order. */
final class ClassTable {
  private static final StoredSerializer[] NONE = {};

  StoredSerializer[] named = NONE;
  int size;

  void add(StoredSerializer serializer) {
    if (size == named.length) {
      named = Arrays.copyOf(named, size * 2 + 4);
    }
    named[size++] = serializer;
  }
}

package dev.keystamp.faults;

import dev.keystamp.Index;

/** A cached value, which says where it belongs. */
record Row(int key, long revision, String email, int team, String filling) {
  static final int TEAMS = 4;
  static final Index<Row, String> BY_EMAIL = Index.unique("email", Row::email);
  static final Index<Row, Integer> BY_TEAM = Index.nonUnique("team", Row::team);

  /** A row whose index keys change with each revision. Two keys compete for each email. */
  static Row moving(int key, long revision) {
    return new Row(key, revision, emailOf(key, revision), teamOf(revision), fill(key, revision));
  }

  /** A row whose index keys never change, as a load by email needs. */
  static Row settled(int key, long revision) {
    return new Row(key, revision, Integer.toString(key), key % TEAMS, fill(key, revision));
  }

  static String emailOf(int key, long revision) {
    return key / 2 + "@" + revision % 2;
  }

  static int teamOf(long revision) {
    return (int) (revision % TEAMS);
  }

  private static String fill(int key, long revision) {
    return (key + "/" + revision + " ").repeat(20);
  }

  boolean intact() {
    return filling.equals(fill(key, revision));
  }
}

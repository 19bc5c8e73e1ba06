package dev.keystamp.cdc.internal;

/**
 * Where a successor is to go on.
 *
 * @param heartbeat the name of a heartbeat
 * @param place the server's own words for a point before that heartbeat
 */
record Position(String heartbeat, String place) {
  static final Position NOWHERE = new Position("", "");

  static Position parse(String text) {
    String[] parts = text.split(" ", 2);
    return parts.length == 2 ? new Position(parts[0], parts[1]) : NOWHERE;
  }

  String text() {
    return heartbeat + " " + place;
  }
}

package dev.keystamp.bench;

/** Runs one suite on servers of its own, and prints its table. */
public final class Main {
  private Main() {}

  /** Takes the suite's name. */
  public static void main(String[] arguments) {
    switch (arguments[0]) {
      case "jcache" -> CoreSuite.jcache();
      case "extended" -> CoreSuite.extended();
      case "cluster" -> CoreSuite.cluster();
      case "near" -> NearSuite.run();
      case "frameworks" -> FrameworkSuite.run();
      case "requests" -> RequestSuite.run();
      case "wide" -> WideSuite.run();
      case "shapes" -> ShapeSuite.run();
      case "scale" -> ScaleSuite.run();
      case "follow" -> FollowSuite.run();
      default -> throw new IllegalArgumentException("There is no suite named " + arguments[0]);
    }
  }
}

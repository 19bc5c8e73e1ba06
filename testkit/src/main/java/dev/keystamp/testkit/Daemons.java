package dev.keystamp.testkit;

/** Starts the kit's threads, none of which keeps a JVM alive. */
final class Daemons {
  private Daemons() {}

  static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, "testkit-" + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}

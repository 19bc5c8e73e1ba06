package dev.keystamp.faults;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/**
 * What a JVM holds.
 *
 * @param descriptors open files, which include every connection and its selectors
 * @param heap live bytes
 */
record Usage(long threads, long descriptors, long heap) {

  static Usage now() {
    System.gc();
    long heap =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getCollectionUsage() != null)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum();
    return new Usage(
        ManagementFactory.getThreadMXBean().getThreadCount(),
        ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getOpenFileDescriptorCount(),
        heap);
  }

  static Usage parse(String line) {
    String[] words = line.split(" ");
    return new Usage(Long.parseLong(words[0]), Long.parseLong(words[1]), Long.parseLong(words[2]));
  }

  String line() {
    return threads + " " + descriptors + " " + heap;
  }

  Usage max(Usage other) {
    return new Usage(
        Math.max(threads, other.threads),
        Math.max(descriptors, other.descriptors),
        Math.max(heap, other.heap));
  }

  boolean exceeds(Usage earlier, Usage allowance) {
    return threads > earlier.threads + allowance.threads
        || descriptors > earlier.descriptors + allowance.descriptors
        || heap > earlier.heap + allowance.heap;
  }
}

package dev.keystamp.spi;

/**
 * What {@link ManagerAccess#open} opens.
 *
 * @param name the cache's name in Redis
 * @param settingsName the name under which the user gives its settings
 * @param shape describes what the values mean. It is added to the user's {@code schema} setting, so
 *     entries that were written under another shape are misses.
 * @param oneClock keeps the cache on one node of a cluster, as {@link CacheAccess#lastChanges}
 *     needs
 */
public record FrameworkCache(String name, String settingsName, String shape, boolean oneClock) {}

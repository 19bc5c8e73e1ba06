package dev.keystamp.internal.jcache;

import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.HashSet;
import java.util.Set;
import javax.cache.CacheException;
import javax.cache.management.CacheMXBean;
import javax.cache.management.CacheStatisticsMXBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A cache's two MBeans, under the names that JCache prescribes. Callers synchronize. */
final class Beans {
  private static final Logger LOG = LoggerFactory.getLogger(Beans.class);

  private final URI manager;
  private final String cache;
  private final Set<String> shown = new HashSet<>();

  Beans(URI manager, String cache) {
    this.manager = manager;
    this.cache = cache;
  }

  void showStatistics(@Nullable CacheStatisticsMXBean bean) {
    show("CacheStatistics", bean);
  }

  void showConfiguration(@Nullable CacheMXBean bean) {
    show("CacheConfiguration", bean);
  }

  private void show(String type, @Nullable Object bean) {
    if (shown.contains(type) == (bean != null)) {
      return;
    }
    String text =
        "javax.cache:type="
            + type
            + ",CacheManager="
            + safe(manager.toString())
            + ",Cache="
            + safe(cache);
    try {
      if (bean == null) {
        shown.remove(type);
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(new ObjectName(text));
      } else {
        ManagementFactory.getPlatformMBeanServer().registerMBean(bean, new ObjectName(text));
        shown.add(type);
      }
    } catch (InstanceAlreadyExistsException e) {
      LOG.warn("Another cache has the MBean {}, so this one has none", text);
    } catch (InstanceNotFoundException e) {
      LOG.debug("The MBean {} was already gone", text);
    } catch (JMException e) {
      throw new CacheException("Could not register or remove the MBean " + text, e);
    }
  }

  /** JCache turns separators into dots. What JMX would read as a pattern or a quote is quoted. */
  private static String safe(String text) {
    String dotted = text.replaceAll("[:=,\n]", ".");
    return dotted.matches("(?s).*[*?\"].*") ? ObjectName.quote(dotted) : dotted;
  }
}

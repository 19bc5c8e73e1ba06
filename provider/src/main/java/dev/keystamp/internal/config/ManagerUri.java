package dev.keystamp.internal.config;

import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import javax.cache.CacheException;

/** What a cache manager's URI stands for: a Redis, a settings file, or only a name. */
final class ManagerUri {
  private static final Pattern REDIS = Pattern.compile("(?i)(?:redis|valkey)[^:/]*:");

  /** With {@code file://dir/name}, which the JDK would fetch from a host called dir. */
  private static final Pattern REMOTE =
      Pattern.compile("(?i)(?:jar:)?(?:https?:|ftp:|file://(?!/|localhost/))");

  private static final Pattern LOCAL =
      Pattern.compile("(?i)(?:jar:)?(?:file|nested|classpath|vfs):(?!//[^/])");
  private static final Pattern FILE_NAME =
      Pattern.compile("(?i)\\.(?:properties|ya?ml|json|xml|conf)$");

  /** Where a port should be, or as an option. */
  private static final Pattern STRAY_PASSWORD =
      Pattern.compile("(?i)^[^/]*://[^/:\\[]*:(?!\\d*(?:/|$))|password=");

  private static final String FORMS =
      "Give a Redis URL such as redis://localhost:6379, a local properties file as file:/path, jar:file:/path!/name or classpath:name, or a name such as keystamp:orders.";

  private ManagerUri() {}

  static SettingsSource read(URI uri, ClassLoader loader) {
    String text = uri.toString();
    if (REDIS.matcher(text).lookingAt()) {
      return SettingsSource.of(Map.of(Setting.URL.key(), text), "the cache manager's URI");
    }
    String scheme = uri.getScheme() == null ? "" : uri.getScheme().toLowerCase(Locale.ROOT);
    if (scheme.equals("keystamp")
        || scheme.equals("urn")
        || (scheme.isEmpty() && !FILE_NAME.matcher(text).find())) {
      return new SettingsSource();
    }
    String name = Messages.printable(withoutSecrets(uri).toString());
    if (scheme.equals("classpath")) {
      URL resource = loader.getResource(uri.getSchemeSpecificPart().replaceFirst("^/+", ""));
      if (resource == null) {
        throw new CacheException("The settings file " + name + " is not on the class path.");
      }
      return SettingsFile.read(resource, name);
    }
    if (scheme.isEmpty() || REMOTE.matcher(text).lookingAt()) {
      throw unusable(name);
    }
    try {
      return SettingsFile.read(withoutSecrets(uri).toURL(), name);
    } catch (MalformedURLException e) {
      throw unusable(name);
    }
  }

  static URI withoutSecrets(URI uri) {
    String text = uri.toString();
    String shown = text.replaceFirst("(?s)[?#].*", "");
    int at = text.lastIndexOf('@');
    if (REDIS.matcher(text).lookingAt()) {
      shown = at < 0 ? shown : afterUserInfo(text, at);
      return isRedisUrl(shown) ? URI.create(shown) : hidden(uri);
    }
    if (at >= 0 && !LOCAL.matcher(text).lookingAt() && text.lastIndexOf(':', at) >= 0) {
      shown = afterUserInfo(text, at);
    }
    if (STRAY_PASSWORD.matcher(shown).find()) {
      return hidden(uri);
    }
    try {
      return shown.isEmpty() && !text.isEmpty() ? hidden(uri) : URI.create(shown);
    } catch (IllegalArgumentException e) {
      return hidden(uri);
    }
  }

  /** Empty if the {@code @} may be inside a query, where what follows could be secret too. */
  private static String afterUserInfo(String text, int at) {
    if (text.lastIndexOf('?', at) >= 0) {
      return "";
    }
    int slashes = text.lastIndexOf("://", at) < 0 ? -1 : text.indexOf("://");
    String start =
        slashes < 0 ? text.substring(0, text.indexOf(':') + 1) : text.substring(0, slashes + 3);
    return start + text.substring(at + 1).replaceFirst("(?s)[?#].*", "");
  }

  private static boolean isRedisUrl(String text) {
    try {
      return RedisUrl.parse(text).login() == null;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static URI hidden(URI uri) {
    return URI.create((uri.getScheme() == null ? "keystamp" : uri.getScheme()) + ":hidden");
  }

  private static CacheException unusable(String name) {
    return new CacheException("Cannot use " + name + " as a cache manager's URI. " + FORMS);
  }
}

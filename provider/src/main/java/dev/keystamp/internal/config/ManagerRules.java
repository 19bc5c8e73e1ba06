package dev.keystamp.internal.config;

import dev.keystamp.internal.config.ConnectionSettings.Login;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Works out a manager's settings. The later source wins. What is written inside a URL counts as a
 * setting of that URL's source, and only while no later URL replaces it.
 */
final class ManagerRules {
  private static final Logger LOG = LoggerFactory.getLogger(ManagerRules.class);
  private static final List<Setting> PASSWORDS =
      List.of(Setting.PASSWORD, Setting.PASSWORD_FILE, Setting.CREDENTIALS_PROVIDER);
  private static final List<Setting> SENTINEL =
      List.of(Setting.SENTINEL_USER, Setting.SENTINEL_PASSWORD);

  private ManagerRules() {}

  static MergedSettings merge(List<SettingsSource> sources) {
    List<SettingValue> urls =
        sources.stream()
            .map(source -> source.general().get(Setting.URL))
            .filter(Objects::nonNull)
            .toList();
    sources.forEach(source -> source.partsOfAUrl().forEach(part -> refusePart(part, urls)));
    int urlsLeft = urls.size();
    MergedSettings merged = new MergedSettings();
    for (SettingsSource source : sources) {
      Map<Setting, SettingValue> values = new EnumMap<>(Setting.class);
      values.putAll(source.general());
      SettingValue url = values.get(Setting.URL);
      if (url != null && --urlsLeft == 0) {
        unpack(url, values, merged);
      }
      List<SettingValue> passwords =
          PASSWORDS.stream()
              .map(values::get)
              .filter(value -> value != null && !value.isEmpty())
              .toList();
      if (passwords.size() > 1) {
        throw passwords
            .get(1)
            .invalid("there is also a password from " + passwords.get(0) + ". Keep one");
      }
      if (!passwords.isEmpty()) {
        PASSWORDS.forEach(merged::reset);
      }
      merged.putAll(values);
    }
    warnOfLostLogin(urls, merged);
    return merged;
  }

  /** Beside a URL, such a variable may be there for a placeholder in it. */
  private static void refusePart(String variable, List<SettingValue> urls) {
    String problem = Messages.unknownKey(variable) + " in the environment is not a setting.";
    if (urls.isEmpty()) {
      throw new CacheException(
          problem + " Give the whole address, as in KEYSTAMP_URL=redis://localhost:6380");
    }
    LOG.warn("{} The address is that of {}.", problem, urls.get(urls.size() - 1));
  }

  private static void unpack(
      SettingValue url, Map<Setting, SettingValue> values, MergedSettings earlier) {
    RedisUrl parsed = url.as(RedisUrl::parse);
    Login login = parsed.login();
    if (login != null) {
      if (login.password() != null) {
        earlier.reset(Setting.USER); // an earlier user belongs with an earlier password
      }
      addPart(url, Setting.USER, login.user(), values);
      addPart(url, Setting.PASSWORD, login.password(), values);
    }
    addPart(url, Setting.DATABASE, parsed.database(), values);
  }

  private static void addPart(
      SettingValue url, Setting setting, @Nullable Object part, Map<Setting, SettingValue> values) {
    if (part == null) {
      return;
    }
    // Marked as the URL, so that no error shows it: what looks like a user may be a password.
    SettingValue beside =
        values.put(
            setting, new SettingValue(Setting.URL, url.key(), part.toString(), url.origin()));
    if (beside != null && !beside.isEmpty() && !beside.text().equals(part.toString())) {
      throw beside.invalid(url + " has another " + setting.settingName() + ". Keep one");
    }
  }

  private static void warnOfLostLogin(List<SettingValue> urls, MergedSettings merged) {
    if (PASSWORDS.stream().noneMatch(merged::isSet)) {
      urls.stream()
          .limit(Math.max(0, urls.size() - 1))
          .filter(url -> url.as(RedisUrl::parse).login() != null)
          .forEach(
              url ->
                  LOG.warn(
                      "The credentials inside {} are not used, because {} replaces that URL.",
                      url,
                      merged.get(Setting.URL)));
    }
  }

  static ConnectionSettings connection(MergedSettings merged, ClassLoader loader) {
    RedisUrl url = merged.get(Setting.URL, RedisUrl::parse);
    if (url.master() == null) {
      refuse(merged, SENTINEL, "redis-sentinel:// or rediss-sentinel://");
    }
    if (!url.tls()) {
      refuse(merged, TlsRules.given(merged), "rediss:// or rediss-sentinel://");
    }
    return new ConnectionSettings(
        url.addresses(),
        url.master(),
        merged.get(Setting.DATABASE, Parsers::integer),
        login(merged, loader),
        Logins.fixed(merged.get(Setting.SENTINEL_USER), merged.get(Setting.SENTINEL_PASSWORD)),
        merged.get(Setting.CREDENTIALS_REFRESH, Parsers::deadline),
        AddressMaps.read(merged, loader),
        url.tls() ? TlsRules.read(merged, loader) : null,
        merged.get(Setting.TIMEOUT, Parsers::deadline),
        merged.get(Setting.WAIT_REPLICAS, Parsers::integer));
  }

  private static Supplier<Login> login(MergedSettings merged, ClassLoader loader) {
    SettingValue user = merged.get(Setting.USER);
    SettingValue provider = merged.get(Setting.CREDENTIALS_PROVIDER);
    if (!provider.isEmpty()) {
      return Logins.fromProvider(user, provider, loader);
    }
    SettingValue file = merged.get(Setting.PASSWORD_FILE);
    return file.isEmpty()
        ? Logins.fixed(user, merged.get(Setting.PASSWORD))
        : Logins.fromFile(user, file);
  }

  private static void refuse(MergedSettings merged, List<Setting> settings, String schemes) {
    for (Setting setting : settings) {
      if (!merged.get(setting).isEmpty()) {
        throw merged
            .get(setting)
            .invalid(
                "it needs a URL that starts with "
                    + schemes
                    + ", unlike "
                    + merged.get(Setting.URL));
      }
    }
  }
}

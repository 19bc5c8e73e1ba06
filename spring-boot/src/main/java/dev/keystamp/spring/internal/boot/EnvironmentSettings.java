package dev.keystamp.spring.internal.boot;

import dev.keystamp.spi.SettingDescription;
import dev.keystamp.spi.SettingsLayer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Hands Spring's property sources to the provider, in Spring's order. It reads their keys as they
 * were written, because Boot's binder drops the case and punctuation of a cache's name.
 */
final class EnvironmentSettings {
  private final ConfigurableEnvironment environment;

  /** What stronger sources have set, whose weaker values are neither resolved nor checked. */
  private final Set<String> keys = new HashSet<>();

  private final Set<String> variables = new HashSet<>();
  private final Set<String> keysAsVariables = new HashSet<>();

  private EnvironmentSettings(ConfigurableEnvironment environment) {
    this.environment = environment;
  }

  /** {@code keystamp.properties}, then Spring's sources from the weakest to the strongest. */
  static List<SettingsLayer> read(ConfigurableEnvironment environment, ClassLoader loader) {
    EnvironmentSettings reader = new EnvironmentSettings(environment);
    List<SettingsLayer> layers = new ArrayList<>();
    environment.getPropertySources().stream()
        .filter(
            source -> !ConfigurationPropertySources.isAttachedConfigurationPropertySource(source))
        .flatMap(EnvironmentSettings::flatten)
        .forEachOrdered(source -> layers.add(reader.layerOf(source)));
    layers.add(SettingsLayer.ofDefaultFile(loader));
    Collections.reverse(layers);
    return layers;
  }

  private static Stream<PropertySource<?>> flatten(PropertySource<?> source) {
    return source instanceof CompositePropertySource composite
        ? composite.getPropertySources().stream().flatMap(EnvironmentSettings::flatten)
        : Stream.of(source);
  }

  private SettingsLayer layerOf(PropertySource<?> source) {
    boolean ofVariables = source instanceof SystemEnvironmentPropertySource;
    Map<String, String> values = new LinkedHashMap<>();
    for (String written : namesIn(source)) {
      boolean variable = ofVariables && RelaxedKeys.isVariable(written);
      Object value = variable || RelaxedKeys.isKey(written) ? source.getProperty(written) : null;
      if (value == null || (value.toString().isEmpty() && RelaxedKeys.isSection(written))) {
        continue;
      }
      String key = variable ? RelaxedKeys.variable(written) : RelaxedKeys.key(written);
      if ((variable ? keysAsVariables : keys).contains(key)
          || variables.contains(RelaxedKeys.asVariable(key))) {
        continue;
      }
      String text = resolve(written, value.toString(), source);
      if (RelaxedKeys.isListItem(written)) {
        values.merge(key, text, (first, next) -> first + "," + next);
      } else if (!text.equals(values.computeIfAbsent(key, absent -> text))) {
        throw new CacheException(key + " is spelt in two ways in " + source.getName());
      }
    }
    values.keySet().forEach(key -> (RelaxedKeys.isVariable(key) ? variables : keys).add(key));
    keys.forEach(key -> keysAsVariables.add(RelaxedKeys.asVariable(key)));
    return ofVariables
        ? SettingsLayer.ofEnvironment(values)
        : SettingsLayer.ofProperties(values, source.getName());
  }

  /** A source that cannot list its keys is asked for those that hold no cache's name. */
  private static List<String> namesIn(PropertySource<?> source) {
    return source instanceof EnumerablePropertySource<?> enumerable
        ? Arrays.asList(enumerable.getPropertyNames())
        : SettingDescription.all().stream().map(SettingDescription::key).toList();
  }

  /** Spring's own error would quote the value, which may be a password. */
  private String resolve(String key, String text, PropertySource<?> source) {
    try {
      return environment.resolveRequiredPlaceholders(text);
    } catch (IllegalArgumentException e) {
      throw new CacheException(
          key + " in " + source.getName() + " has a ${placeholder} that nothing defines");
    }
  }
}

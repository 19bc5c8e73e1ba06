package dev.keystamp.internal.config;

import dev.keystamp.internal.config.ConnectionSettings.KeyStoreFile;
import dev.keystamp.internal.config.ConnectionSettings.Tls;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Works out a manager's TLS settings. */
final class TlsRules {
  private static final List<Setting> MATERIAL =
      List.of(
          Setting.TLS_CA_FILE,
          Setting.TLS_CERT_FILE,
          Setting.TLS_KEY_FILE,
          Setting.TLS_TRUST_STORE,
          Setting.TLS_TRUST_STORE_PASSWORD,
          Setting.TLS_KEY_STORE,
          Setting.TLS_KEY_STORE_PASSWORD);

  private TlsRules() {}

  /** The settings that are an error without TLS. */
  static List<Setting> given(MergedSettings merged) {
    return Stream.concat(MATERIAL.stream(), Stream.of(Setting.TLS_CONTEXT, Setting.TLS_VERIFY_HOST))
        .filter(merged::isSet)
        .toList();
  }

  static Tls read(MergedSettings merged, ClassLoader loader) {
    SettingValue cert = merged.get(Setting.TLS_CERT_FILE);
    SettingValue key = merged.get(Setting.TLS_KEY_FILE);
    if (cert.isEmpty() != key.isEmpty()) {
      throw (cert.isEmpty() ? key : cert)
          .invalid("a client certificate needs both tls.cert-file and tls.key-file");
    }
    SettingValue context = merged.get(Setting.TLS_CONTEXT);
    MATERIAL.forEach(setting -> context.exclude(merged.get(setting)));
    merged.get(Setting.TLS_TRUST_STORE).exclude(merged.get(Setting.TLS_CA_FILE));
    merged.get(Setting.TLS_KEY_STORE).exclude(cert);
    return new Tls(
        readable(merged.get(Setting.TLS_CA_FILE)),
        readable(cert),
        readable(key),
        store(merged, Setting.TLS_TRUST_STORE, Setting.TLS_TRUST_STORE_PASSWORD),
        store(merged, Setting.TLS_KEY_STORE, Setting.TLS_KEY_STORE_PASSWORD),
        context.isEmpty() ? null : contexts(context, loader),
        merged.get(Setting.TLS_VERIFY_HOST, Parsers::bool));
  }

  private static Supplier<SSLContext> contexts(SettingValue value, ClassLoader loader) {
    if (value.instance() instanceof SSLContext fixed) {
      return () -> fixed;
    }
    Supplier<?> supplier =
        Instances.of(value, Supplier.class, "Supplier<" + SSLContext.class.getName() + ">", loader);
    return () -> {
      if (supplier.get() instanceof SSLContext context) {
        return context;
      }
      throw value.invalid("it supplied no " + SSLContext.class.getName());
    };
  }

  private static @Nullable KeyStoreFile store(MergedSettings merged, Setting file, Setting secret) {
    Path path = readable(merged.get(file));
    SettingValue password = merged.get(secret);
    if (path == null && !password.isEmpty()) {
      throw password.invalid("it needs " + file.settingName());
    }
    return path == null
        ? null
        : new KeyStoreFile(path, password.isEmpty() ? null : password.text());
  }

  private static @Nullable Path readable(SettingValue file) {
    if (file.isEmpty()) {
      return null;
    }
    Path path = file.as(Parsers::path);
    if (!Files.isReadable(path) || Files.isDirectory(path)) {
      throw file.invalid("there is no readable file at that path");
    }
    return path;
  }
}

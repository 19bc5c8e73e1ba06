package dev.keystamp.internal.config;

import dev.keystamp.internal.config.ConnectionSettings.Login;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.RedisCredentials;
import redis.clients.jedis.RedisCredentialsProvider;

/** The ways of getting credentials for a new connection. */
final class Logins {
  private static final long MAX_PASSWORD_FILE_BYTES = 1 << 16;

  private Logins() {}

  static Supplier<Login> fixed(SettingValue user, SettingValue password) {
    if (!user.isEmpty() && password.isEmpty()) {
      throw user.invalid(
          "a user needs a password. For a user that Redis lets in without one, give any password");
    }
    Login login = new Login(orNull(user), orNull(password));
    return () -> login;
  }

  static Supplier<Login> fromFile(SettingValue user, SettingValue file) {
    Path path = file.as(Parsers::path);
    readPassword(file, path);
    return () -> new Login(orNull(user), readPassword(file, path));
  }

  static Supplier<Login> fromProvider(
      SettingValue user, SettingValue className, ClassLoader loader) {
    Supplier<?> provider =
        Instances.of(
            className,
            Supplier.class,
            "Supplier<" + RedisCredentials.class.getName() + ">",
            loader);
    return () -> {
      if (!(provider instanceof RedisCredentialsProvider staged)) {
        return login(provider.get(), user, className);
      }
      staged.prepare();
      try {
        return login(staged.get(), user, className);
      } finally {
        staged.cleanUp();
      }
    };
  }

  private static String readPassword(SettingValue file, Path path) {
    try {
      if (Files.size(path) > MAX_PASSWORD_FILE_BYTES) {
        throw file.invalid("the file is larger than 64KB");
      }
      String password = Files.readString(path).replaceAll("^\\x{FEFF}|[\\r\\n]++\\z", "");
      if (password.isEmpty() || password.lines().count() > 1) {
        throw file.invalid("the file must hold the password alone, on one line");
      }
      return password;
    } catch (IOException e) {
      String problem = "cannot read it as a UTF-8 file (" + e.getClass().getSimpleName() + ")";
      throw new CacheException(file.invalid(problem).getMessage(), e);
    }
  }

  private static Login login(@Nullable Object supplied, SettingValue user, SettingValue className) {
    if (!(supplied instanceof RedisCredentials credentials)) {
      throw className.invalid("it supplied no " + RedisCredentials.class.getName());
    }
    String name = credentials.getUser();
    char[] password = credentials.getPassword();
    return new Login(
        name == null ? orNull(user) : name, password == null ? null : new String(password));
  }

  private static @Nullable String orNull(SettingValue value) {
    return value.isEmpty() ? null : value.text();
  }
}

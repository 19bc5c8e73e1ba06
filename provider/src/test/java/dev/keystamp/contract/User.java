package dev.keystamp.contract;

import dev.keystamp.Index;
import dev.keystamp.KeystampConfiguration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** A row. Its team may be several words, each of which is a tag. */
record User(long id, String email, String team, int revision) {
  static final Index<User, String> BY_EMAIL = Index.unique("email", User::email);
  static final Index<User, String> BY_TEAM = Index.nonUnique("team", User::team);
  static final Index<User, String> BY_TAG =
      Index.tags("tag", user -> user.team == null ? null : List.of(user.team.split(" ")));

  static User of(long id, int revision) {
    return new User(id, "u" + id + "@example.org", "core", revision);
  }

  static Map<Long, User> many(int count) {
    Map<Long, User> users = new LinkedHashMap<>();
    LongStream.range(0, count).forEach(id -> users.put(id, of(id, 1)));
    return users;
  }

  /** A configuration with settings in the form {@code name=value}. */
  static KeystampConfiguration<Long, User> plain(String... settings) {
    KeystampConfiguration<Long, User> configuration =
        new KeystampConfiguration<Long, User>().setTypes(Long.class, User.class);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      configuration.set(parts[0], parts[1]);
    }
    return configuration;
  }

  static KeystampConfiguration<Long, User> indexed(String... settings) {
    return plain(settings).addIndex(BY_EMAIL).addIndex(BY_TEAM).addIndex(BY_TAG);
  }
}

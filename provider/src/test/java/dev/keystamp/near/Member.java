package dev.keystamp.near;

import dev.keystamp.Index;
import dev.keystamp.KeystampConfiguration;
import java.io.Serializable;

/** A value with a unique and a shared secondary key. */
public record Member(String email, String team, int revision) implements Serializable {
  static final Index<Member, String> BY_EMAIL = Index.unique("email", Member::email);
  static final Index<Member, String> BY_TEAM = Index.nonUnique("team", Member::team);
  static final Member ADA = new Member("ada@example.org", "core", 1);

  Member next() {
    return new Member(email, team, revision + 1);
  }

  static KeystampConfiguration<Long, Member> indexed(KeystampConfiguration<Long, Member> cache) {
    return cache.addIndex(BY_EMAIL).addIndex(BY_TEAM);
  }
}

package dev.keystamp.bench;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A mutable entity of about 200 bytes. */
public final class User implements Serializable {
  private static final long serialVersionUID = 1L;

  long id;
  String name = "";
  String email = "";
  String team = "";
  String street = "";
  String note = "";
  int logins;
  boolean active;
  long createdAt;

  @SuppressWarnings("serial")
  List<String> roles = new ArrayList<>();

  /** For the serializers that need it. */
  public User() {}

  static User of(long id) {
    User user = new User();
    user.id = id;
    user.name = "Customer number " + id;
    user.email = "customer" + id + "@example.org";
    user.team = "team-" + id / 100;
    user.street = id % 900 + " Long Harbour Road, Northern District";
    user.note =
        "Prefers invoices by post; the account was moved here in the spring of " + (2000 + id % 25);
    user.logins = (int) (id % 1000);
    user.active = id % 2 == 0;
    user.createdAt = 1_700_000_000_000L + id * 1000;
    user.roles.addAll(List.of("reader", "billing"));
    return user;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof User that
        && id == that.id
        && logins == that.logins
        && email.equals(that.email);
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, logins, email);
  }
}

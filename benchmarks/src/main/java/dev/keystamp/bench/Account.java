package dev.keystamp.bench;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

/** {@link User} as a Hibernate entity. */
@Entity
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
public class Account {
  @Id long id;
  String name = "";
  String email = "";
  String team = "";
  String street = "";
  String note = "";
  int logins;
  boolean active;
  long createdAt;

  /** For Hibernate. */
  public Account() {}

  Account(User user) {
    id = user.id;
    name = user.name;
    email = user.email;
    team = user.team;
    street = user.street;
    note = user.note;
    logins = user.logins;
    active = user.active;
    createdAt = user.createdAt;
  }
}

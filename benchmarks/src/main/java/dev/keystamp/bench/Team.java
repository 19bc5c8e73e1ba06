package dev.keystamp.bench;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.OneToMany;
import java.util.HashSet;
import java.util.Set;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

/** A Hibernate entity with a cached collection of cached entities. */
@Entity
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
public class Team {
  @Id long id;

  @OneToMany
  @JoinColumn(name = "team_id")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  Set<Account> members = new HashSet<>();

  /** For Hibernate. */
  public Team() {}
}

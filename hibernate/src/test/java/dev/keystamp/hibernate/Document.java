package dev.keystamp.hibernate;

import jakarta.persistence.Basic;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import java.util.function.Supplier;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;

/** Has a lazy attribute. Only {@link Enhanced} may load it. */
@Entity(name = "Document")
@Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
public class Document implements Supplier<String> {
  @Id private long id;
  private String title;

  @Basic(fetch = FetchType.LAZY)
  private String body;

  @Override
  public String get() {
    return body;
  }
}

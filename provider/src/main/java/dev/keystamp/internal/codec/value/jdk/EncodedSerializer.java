package dev.keystamp.internal.codec.value.jdk;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.key.TextForm;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.io.ByteArrayInputStream;
import java.net.URL;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.X509EncodedKeySpec;
import javax.security.auth.x500.X500Principal;
import javax.xml.datatype.DatatypeFactory;
import javax.xml.datatype.Duration;
import javax.xml.datatype.XMLGregorianCalendar;
import javax.xml.namespace.QName;
import org.jspecify.annotations.Nullable;

/** A JDK type without a tag, in the standard encoding from which a factory makes it again. */
public final class EncodedSerializer extends StoredSerializer {
  private enum Family {
    NAME(QName.class),
    CALENDAR(XMLGregorianCalendar.class),
    DURATION(Duration.class),
    PUBLIC_KEY(PublicKey.class),
    CERTIFICATE(X509Certificate.class),
    PRINCIPAL(X500Principal.class);

    private final Class<?> type;

    Family(Class<?> type) {
      this.type = type;
    }
  }

  private final Family family;

  private EncodedSerializer(Class<?> type, Family family) {
    super(type, true);
    this.family = family;
  }

  /** The serializer of a JDK class, or null if it has no such encoding. */
  public static @Nullable StoredSerializer of(Class<?> type) {
    for (Family family : Family.values()) {
      if (family.type.isAssignableFrom(type)) {
        return new EncodedSerializer(type, family);
      }
    }
    return type == URL.class ? new UrlSerializer() : null;
  }

  @Override
  public void write(ValueOutput out, Object value, DeclaredType declared, int number)
      throws GeneralSecurityException {
    switch (family) {
      case NAME -> {
        out.writeText(((QName) value).getNamespaceURI());
        out.writeText(((QName) value).getLocalPart());
        out.writeText(((QName) value).getPrefix());
      }
      case PUBLIC_KEY -> {
        out.writeText(((PublicKey) value).getAlgorithm());
        out.writeBlock(((PublicKey) value).getEncoded());
      }
      case CERTIFICATE -> out.writeBlock(((X509Certificate) value).getEncoded());
      case PRINCIPAL -> out.writeBlock(((X500Principal) value).getEncoded());
      default -> out.writeText(value.toString());
    }
    // An encoding may leave something out, and the factory for it may be missing.
    out.requestTrial(
        number,
        copy -> {
          if (!value.equals(copy)) {
            throw Fault.refused(type, "has settings that its standard encoding would lose");
          }
        });
  }

  @Override
  public Object read(ValueInput in, DeclaredType declared, int number)
      throws GeneralSecurityException {
    return switch (family) {
      case NAME -> new QName(in.readText(), in.readRequiredText(), in.readRequiredText());
      case CALENDAR -> DatatypeFactory.newDefaultInstance().newXMLGregorianCalendar(digits(in));
      case DURATION -> DatatypeFactory.newDefaultInstance().newDuration(digits(in));
      case PUBLIC_KEY ->
          KeyFactory.getInstance(in.readRequiredText())
              .generatePublic(new X509EncodedKeySpec(in.readBlock()));
      case CERTIFICATE ->
          CertificateFactory.getInstance("X.509")
              .generateCertificate(new ByteArrayInputStream(in.readBlock()));
      case PRINCIPAL -> new X500Principal(in.readBlock());
    };
  }

  private static String digits(ValueInput in) {
    return TextForm.fewDigits(in.readRequiredText());
  }
}

package dev.keystamp.internal.codec.value.jdk;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.graph.StoredSerializer;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;

/**
 * A URL, as text. Hashing or comparing one looks up its host, which stored bytes must never cause.
 * So a value that holds a URL is first read in a rehearsal, with URLs that only report such a use.
 */
final class UrlSerializer extends StoredSerializer {
  UrlSerializer() {
    super(URL.class, false);
  }

  @Override
  public void write(ValueOutput out, Object value, DeclaredType declared, int number)
      throws MalformedURLException {
    URL url = (URL) value;
    String text = url.toExternalForm();
    URL parsed = new URL(text);
    if (!parsed.toExternalForm().equals(text) || !parsed.getFile().equals(url.getFile())) {
      throw Fault.refused(type, "has parts that its text form would lose");
    }
    out.writeText(text);
    out.requestTrial();
  }

  @Override
  public Object read(ValueInput in, DeclaredType declared, int number)
      throws MalformedURLException {
    String text = in.readRequiredText();
    return in.rehearses() ? new URL(null, text, new Tripwire(in)) : new URL(text);
  }

  private static final class Tripwire extends URLStreamHandler {
    private final ValueInput in;

    Tripwire(ValueInput in) {
      this.in = in;
    }

    @Override
    protected int hashCode(URL url) {
      trip();
      return 0;
    }

    @Override
    protected boolean equals(URL one, URL other) {
      trip();
      return false;
    }

    @Override
    protected URLConnection openConnection(URL url) throws IOException {
      trip();
      throw new IOException("Decoding opens no connection");
    }

    /** It throws nothing, since the code that uses the URL might catch that and go on. */
    private void trip() {
      in.failRehearsal(
          Fault.refused(
              URL.class,
              "is hashed or compared when the value is rebuilt, as in a set, and that would look"
                  + " up its host; use a URI there"));
    }
  }
}

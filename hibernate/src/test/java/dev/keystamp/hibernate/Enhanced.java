package dev.keystamp.hibernate;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import org.hibernate.bytecode.enhance.spi.DefaultEnhancementContext;
import org.hibernate.bytecode.internal.BytecodeProviderInitiator;

/** Enhances at run time, as each version of Hibernate accepts only its own enhancer's classes. */
final class Enhanced {
  static final Class<?> DOCUMENT = define("Document");

  private Enhanced() {}

  private static Class<?> define(String name) {
    try (InputStream plain = Enhanced.class.getResourceAsStream(name + ".class")) {
      byte[] enhanced =
          BytecodeProviderInitiator.buildDefaultBytecodeProvider()
              .getEnhancer(new DefaultEnhancementContext())
              .enhance(Enhanced.class.getPackageName() + "." + name, plain.readAllBytes());
      return MethodHandles.lookup().defineClass(enhanced);
    } catch (IOException | IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}

module consumer {
  requires dev.keystamp;

  // Keystamp reads and writes the fields of cached classes.
  opens consumer to
      dev.keystamp;
}

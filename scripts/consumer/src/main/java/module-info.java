module consumer {
  requires cache.api;
  requires dev.keystamp;

  // Keystamp reads and writes the fields of cached classes.
  opens consumer;
}

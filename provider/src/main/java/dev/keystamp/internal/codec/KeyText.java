package dev.keystamp.internal.codec;

/** A key or index key given by its stored text, for tools that lack the application's classes. */
public record KeyText(String text) {}

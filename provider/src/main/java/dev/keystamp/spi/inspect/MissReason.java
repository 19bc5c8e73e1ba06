package dev.keystamp.spi.inspect;

import dev.keystamp.spi.observe.MissCause;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why a key has no entry now.
 *
 * @param at when that came about, by Redis's clock, if it is known
 * @param jvm the JVM that brought it about, if it is known
 * @param explanation what is known, in a sentence or two
 * @param traced whether Redis or a JVM has any trace of this very key
 */
public record MissReason(
    MissCause cause,
    @Nullable Instant at,
    @Nullable String jvm,
    String explanation,
    boolean traced) {}

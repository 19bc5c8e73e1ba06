package dev.keystamp.spring.internal.advice;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a call falls into {@link Item}s, and how its result is made of theirs. */
interface Items {
  /** An ordinary method, which is one item. */
  Items WHOLE =
      new Items() {
        @Override
        public List<Item> split(Object[] args) {
          return List.of(new Item(args));
        }

        @Override
        public Object[] arguments(Object[] original, List<Item> items) {
          return original;
        }

        @Override
        public List<@Nullable Object> distribute(
            @Nullable Object result, List<Item> items, Object target) {
          items.get(0).returned(result);
          return List.of();
        }

        @Override
        public @Nullable Object join(List<Item> items, List<@Nullable Object> surplus) {
          return items.get(0).value();
        }
      };

  List<Item> split(Object[] args);

  /** The arguments with which the method loads just these items. */
  Object[] arguments(Object[] original, List<Item> items);

  /** Gives items their parts of a result, and returns the parts that belong to no one item. */
  List<@Nullable Object> distribute(@Nullable Object result, List<Item> items, Object target);

  @Nullable Object join(List<Item> items, List<@Nullable Object> surplus);
}

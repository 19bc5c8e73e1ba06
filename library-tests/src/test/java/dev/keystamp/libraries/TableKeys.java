package dev.keystamp.libraries;

import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import com.google.gson.Gson;
import dev.keystamp.KeyMapper;
import java.util.Map;

/** Spells a table of strings as a JSON object with sorted rows and columns. */
@SuppressWarnings({"rawtypes", "unchecked"})
public final class TableKeys implements KeyMapper<Table> {
  private final Gson gson = new Gson();

  @Override
  public Class<Table> type() {
    return Table.class;
  }

  @Override
  public String toText(Table key) {
    Table<String, String, String> sorted = TreeBasedTable.create();
    sorted.putAll(key);
    return gson.toJson(sorted.rowMap());
  }

  @Override
  public Table fromText(String text) {
    Table<String, String, String> table = TreeBasedTable.create();
    Map<String, Map<String, String>> rows = gson.fromJson(text, Map.class);
    rows.forEach((row, cells) -> table.row(row).putAll(cells));
    return table;
  }
}

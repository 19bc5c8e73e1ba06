-- The operations of TouchOps.java.
--#use base: control
--#use rules/touch: touch
--#use rules/dispatch: on_key, on_partition

function on_key.touch(record, _, version, life)
  if record.live and record.version == version then
    return touch(record, life)
  end
  return Status.APPLIED
end

function on_partition.ping()
  return Status.APPLIED, control.epoch
end

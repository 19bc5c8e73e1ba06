-- Finishes a batch that only puts values under distinct keys of a quiet partition, before any of
-- the functions that other batches need has been built. It looks at all records first, and leaves
-- the whole batch to the rest of the script if one is in any way special, or Redis is full.
--#use base: try, call, pack, read, band, RECORD_HEADER, control
--#use batch: RUN_FIELDS, now, count, first_run_at, fetched
--#use short/plain: quiet, plain_header

if quiet and control.floor < now then
  local repeats, name, shows, flags, life, update_life = read(RUN_FIELDS, ARGV[1], first_run_at)
  local fits = repeats == count and name == 'write' and shows == 0 and band(flags, Flag.INDEXED) == 0
  local reply, seen, n = { now, 0 }, count > 1 and {}, 2
  while fits and n <= count + 1 do
    local _, version, live = plain_header(fetched[n], 0)
    fits = version and version < now and ARGV[n] ~= '' and not (seen and seen[KEYS[n]])
    if seen then
      seen[KEYS[n]] = true
    end
    reply[n], n = live and Status.APPLIED + Status.EXISTED or Status.APPLIED, n + 1
  end

  if fits then
    local header, last_life, millis = pack(RECORD_HEADER, Format.VERSION, flags, control.epoch, now)
    local send = try -- Redis checks its memory only until a script's first write
    for i = 2, count + 1 do
      local its_life, answer = reply[i] == Status.APPLIED and life or update_life, nil
      if its_life == Life.ETERNAL then
        answer = send('SET', KEYS[i], header .. ARGV[i])
      elseif its_life == Life.KEEP then
        answer = send('SET', KEYS[i], header .. ARGV[i], 'KEEPTTL')
      else
        if its_life ~= last_life then
          last_life, millis = its_life, string.format('%d', its_life)
        end
        answer = send('SET', KEYS[i], header .. ARGV[i], 'PX', millis)
      end
      if answer.err then
        break
      elseif i > count then
        return reply
      end
      send = call
    end
  end
end

-- Puts values, locks them and commits new ones under those locks, in a quiet partition and before
-- any of the functions that other operations need has been built. It leaves the rest of the batch
-- to them at the first key that comes again or whose record is in any way special, or if Redis is
-- full. Each version or token that it gives is the clock.
--#use base: try, pack, read, sub, band, RECORD_HEADER, LEASE_FIELDS, control
--#use batch: RUN_FIELDS, now, count, fetched, written, reply, size, done, run_first, run_at
--#use short/plain: quiet, plain_header
if quiet and control.floor < now then
  local last_flags, header, last_life, millis
  while true do
    local repeats, name, shows, flags, life, update_life, operand, _, read_through, _, _, next_run_at =
      read(RUN_FIELDS, ARGV[1], run_at)
    local locks, commits = name == 'lock', name == 'write_locked' and read_through == 0
    if not locks and (not commits and name ~= 'write' or shows == 1 or band(flags, Flag.INDEXED) ~= 0) then
      break
    elseif not locks and flags ~= last_flags then
      last_flags, header = flags, pack(RECORD_HEADER, Format.VERSION, flags, control.epoch, now)
    end
    local lease = locks and pack(LEASE_FIELDS, Lease.LOCK, 0, 0, now, now + operand * 1000)
    for n = run_first, run_first + repeats - 1 do
      local key, raw, record, answer = KEYS[n], fetched[n], nil, nil
      local its_flags, version, live = plain_header(raw, commits and Flag.LEASED or 0)
      if not version or version >= now or written[key] or (locks or commits) and not live then
        break
      elseif commits then
        local kind, marks, _, token = read(LEASE_FIELDS, raw, Format.HEADER + 1)
        if kind ~= Lease.LOCK or marks ~= 0 or token ~= operand then
          break
        end
      end
      if locks then
        record = pack(RECORD_HEADER, Format.VERSION, its_flags + Flag.LEASED, control.epoch, version)
          .. lease .. sub(raw, Format.HEADER + 1)
      elseif ARGV[n] ~= '' then
        record = header .. ARGV[n]
      else
        break
      end
      local its_life = locks and Life.KEEP or live and update_life or life
      if its_life == Life.ETERNAL then
        answer = try('SET', key, record)
      elseif its_life == Life.KEEP then
        answer = try('SET', key, record, 'KEEPTTL')
      else
        if its_life ~= last_life then
          last_life, millis = its_life, string.format('%d', its_life)
        end
        answer = try('SET', key, record, 'PX', millis)
      end
      if answer.err then
        break
      elseif locks then
        reply[size + 1] = Status.APPLIED + Status.EXISTED + Trailer.RECORD
        reply[size + 2], size = raw, size + 2
      else
        reply[size + 1], size = live and Status.APPLIED + Status.EXISTED or Status.APPLIED, size + 1
      end
      if n > count then
        return reply
      end
      done, written[key] = n, record
    end
    if done < run_first + repeats - 1 then
      break
    end
    run_first, run_at = done + 1, next_run_at
  end
end

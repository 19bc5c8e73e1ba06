import { setTimeout as sleep } from 'node:timers/promises';

// `exported` is what `keystamp script` printed. `redis.eval` sends its arguments after EVAL.
export async function invalidate(redis, exported, type, key) {
  let answer = exported.keys;
  while (Array.isArray(answer)) {
    answer = await redis.eval(exported.script, answer.length, ...answer, type, String(key));
  }
  await sleep(answer);
}

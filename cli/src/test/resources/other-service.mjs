// A service that is no JVM. Its arguments are the module under test, a Redis URL and an exported
// script's file. For each line of JSON, [type, key], it invalidates and prints the result.
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const [module, url, file] = process.argv.slice(2);
const { invalidate } = await import(pathToFileURL(module));

// Sends one command on a connection of its own, and follows a cluster's redirection.
async function send(address, words) {
  const [host, port] = address.split(':');
  const socket = connect(Number(port), host);
  const request = words.map(String).map(word => `$${Buffer.byteLength(word)}\r\n${word}\r\n`);
  socket.write(`*${words.length}\r\n${request.join('')}*1\r\n$4\r\nQUIT\r\n`);
  const [first, ...rest] = Buffer.concat(await socket.toArray()).toString().split('\r\n');
  if (first.startsWith('-MOVED')) return send(first.split(' ')[2], words);
  if (first.startsWith('-')) throw new Error(first.slice(1));
  return first.startsWith('*') ? rest.filter((_, i) => i % 2).slice(0, first.slice(1)) : Number(first.slice(1));
}

let wait;
const redis = { eval: async (...words) => (wait = await send(new URL(url).host, ['EVAL', ...words])) };
const exported = JSON.parse(readFileSync(file, 'utf8'));
for await (const line of createInterface({ input: process.stdin })) {
  const [type, key] = JSON.parse(line);
  console.log(await invalidate(redis, exported, type, key).then(() => `waited ${wait}`, e => e.message));
}

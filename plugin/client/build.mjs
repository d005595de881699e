// Bundles src/ into client.js, the one classic script that DSH loads.
// With --check nothing is written, and the exit code says whether client.js is fresh.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const target = fileURLToPath(new URL('client.js', import.meta.url))

const { outputFiles } = await build({
  absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
  entryPoints: ['src/index.ts'],
  bundle: true,
  write: false,
  format: 'cjs',
  target: 'es2022',
  charset: 'utf8',
  jsx: 'automatic',
  loader: { '.css': 'text' },
  external: ['react', 'react/jsx-runtime', 'react-dom', '@deepseek-ai/*'],
  banner: {
    js: `// Generated from src/ by build.mjs. Do not edit.
window.__ModuleLoader__.load({ id: "dsh-takeback", factory(require) {
var module = { exports: {} };`,
  },
  footer: { js: 'return module.exports;\n} });' },
}).catch(() => process.exit(1)) // esbuild has printed the errors.

const bundle = outputFiles[0].text
if (!existsSync(target) || readFileSync(target, 'utf8') !== bundle) {
  if (process.argv.includes('--check')) {
    console.error('plugin/client/client.js is stale: run `npm run build`.')
    process.exit(1)
  }
  // A running DSH reloads the file when it changes, and must never see half of it.
  const temporary = `${target}.${process.pid}.tmp`
  writeFileSync(temporary, bundle)
  renameSync(temporary, target)
}

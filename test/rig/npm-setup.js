// `npm run setup`: what `npm start` and `npm test` do first, on its own.
import { prepareCheckout } from './checkout.js';
import { findTools, TOOL_NAMES } from './tools.js';

try {
  const [tools] = await Promise.all([findTools(TOOL_NAMES), prepareCheckout()]);
  for (const [name, path] of Object.entries(tools)) console.log(`${name}: ${path}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

//! The mocks and the snapshots of jest and vitest.

use super::Application;

#[test]
fn hoisted_mocks_and_snapshots_go_on_working() {
    let application = Application::with_packages("mocks", "node");
    application.stops("rename jest.test.js mockNow fakeNow", "start its name with `mock`");
    application.stops("rename cart.js Cart Basket", "a snapshot may show its name");
    application.stops("move-symbol taxes.mjs tax rates.mjs", "this would replace `tax` too");
    application.stops("extract-function vi.test.mjs 5-5 replace", "has to stand at the top level");
    application.does("rename jest.test.js mockNow mockTime");
    application.does("extract-function jest.test.js 3-3 compute");
    application.does("extract-function vi.test.mjs 5:44-5:58 larger");
    application.does("rename cart.js Cart Basket --uncertain include");
    application.runs("node/node_modules/.bin/jest --ci --no-cache --cacheDirectory ../scratch");
    application.runs("node/node_modules/.bin/vitest run --no-cache vi.test");
}

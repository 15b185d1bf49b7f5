// Importing this file registers every kind of service. Commands that start no gateway need the kinds too.
import { registerDriver } from '../engine/upstream/driver.js';
import { bridgeDriver } from '../engine/upstream/drivers/bridge/bridge-driver.js';
import { programDriver } from '../engine/upstream/drivers/program/program-driver.js';
import { remoteDriver } from '../engine/upstream/drivers/remote/remote-driver.js';
import { routineDriver } from '../engine/upstream/drivers/routine/routine-driver.js';
import { webDriver } from '../engine/upstream/drivers/web/web-driver.js';
import { everydayDriver } from '../features/everyday/everyday-driver.js';

// A definition that has the `impliedBy` fields of two kinds is of the later one.
registerDriver(remoteDriver);
registerDriver(webDriver);
registerDriver(programDriver);
registerDriver(everydayDriver);
registerDriver(routineDriver);
registerDriver(bridgeDriver);

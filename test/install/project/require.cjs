require('./use.cjs')(require);

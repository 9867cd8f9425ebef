// Opening and compiling databases.
#ifndef SAYSO_LUA_DATABASE_H
#define SAYSO_LUA_DATABASE_H

#include <sayso.h>

#define SL_DATABASE "sayso.database"

typedef struct sl_database {
    sayso_database *database;
    // How many compilations have it as their base. While any does, closing is left to the collector.
    int readers;
} sl_database;

#endif

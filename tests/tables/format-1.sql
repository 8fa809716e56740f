-- A TAN model of eight invented rows, as format 1 stores it. Never regenerate this file.
PRAGMA application_id = 1414414932;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'textnb-table','format_1','2027-01-03 03:54:16.026219+00:00');
CREATE TABLE attribute_values (
    attribute INTEGER NOT NULL REFERENCES attributes,
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (attribute, id)
) WITHOUT ROWID;
INSERT INTO "attribute_values" VALUES(0,0,'clear');
INSERT INTO "attribute_values" VALUES(0,1,'grey');
INSERT INTO "attribute_values" VALUES(1,0,'<=5');
INSERT INTO "attribute_values" VALUES(1,1,'>5');
CREATE TABLE attributes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    parents TEXT NOT NULL, -- JSON: attribute ids, besides the class
    cuts TEXT, -- JSON: the bounds between intervals; NULL for categories
    decimal_comma INTEGER NOT NULL
);
INSERT INTO "attributes" VALUES(0,'sky','[]',NULL,0);
INSERT INTO "attributes" VALUES(1,'wind','[0]','[5.0]',1);
CREATE TABLE classes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    row_count INTEGER NOT NULL CHECK (row_count > 0)
);
INSERT INTO "classes" VALUES(0,'stay',3);
INSERT INTO "classes" VALUES(1,'walk',5);
CREATE TABLE counts (
    attribute INTEGER NOT NULL REFERENCES attributes,
    parent_values TEXT NOT NULL, -- JSON: a value id for each parent; null if it was missing
    value INTEGER NOT NULL,
    class INTEGER NOT NULL REFERENCES classes,
    row_count INTEGER NOT NULL CHECK (row_count > 0),
    PRIMARY KEY (attribute, parent_values, value, class)
) WITHOUT ROWID;
INSERT INTO "counts" VALUES(0,'[]',0,0,1);
INSERT INTO "counts" VALUES(0,'[]',0,1,3);
INSERT INTO "counts" VALUES(0,'[]',1,0,2);
INSERT INTO "counts" VALUES(0,'[]',1,1,1);
INSERT INTO "counts" VALUES(1,'[0]',0,1,2);
INSERT INTO "counts" VALUES(1,'[0]',1,0,1);
INSERT INTO "counts" VALUES(1,'[0]',1,1,1);
INSERT INTO "counts" VALUES(1,'[1]',0,1,1);
INSERT INTO "counts" VALUES(1,'[1]',1,0,2);
INSERT INTO "counts" VALUES(1,'[null]',0,1,1);
CREATE TABLE settings (
    target TEXT NOT NULL,
    structure TEXT NOT NULL,
    alpha REAL NOT NULL CHECK (alpha >= 0),
    strength REAL NOT NULL CHECK (strength >= 0)
);
INSERT INTO "settings" VALUES('plan','tan',1.0,16.0);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
COMMIT;

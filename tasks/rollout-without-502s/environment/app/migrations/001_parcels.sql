CREATE TABLE parcels (id text PRIMARY KEY, site text NOT NULL);

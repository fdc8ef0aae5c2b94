-- client_ref is whatever the storefront sends along; support searches by it
ALTER TABLE orders ADD COLUMN client_ref text;
ALTER TABLE orders ADD COLUMN attempts integer NOT NULL DEFAULT 0;

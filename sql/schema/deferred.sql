-- Only for recordings with deferred call chains, as the index costs a scan of every sample.
-- A chain stays for exactly as long as some sample ends in its cookie.

CREATE INDEX samples_by_cookie ON samples (hex(substr(callchain, -16)));
CREATE INDEX deferred_callchains_by_cookie ON deferred_callchains ('FFFFFFFFFFFFFD80' || printf('%016X', cookie));

CREATE TRIGGER deferred_callchains_stay BEFORE DELETE ON deferred_callchains
WHEN EXISTS (SELECT 1 FROM samples
             WHERE hex(substr(callchain, -16)) = 'FFFFFFFFFFFFFD80' || printf('%016X', OLD.cookie))
BEGIN
  SELECT RAISE(IGNORE);
END;

CREATE TRIGGER samples_take_deferred_callchain AFTER DELETE ON samples
BEGIN
  DELETE FROM deferred_callchains
  WHERE 'FFFFFFFFFFFFFD80' || printf('%016X', cookie) = hex(substr(OLD.callchain, -16));
END;

/* The .sql files, which the build turns into strings. */
#pragma once

extern const unsigned char sql_derived_script[];  /* schema/derived.sql */
extern const unsigned char sql_edits_script[];	  /* schema/edits.sql */
extern const unsigned char sql_deferred_script[]; /* schema/deferred.sql */
extern const unsigned char sql_views_script[];	  /* views/, in the order of SQL_VIEWS */

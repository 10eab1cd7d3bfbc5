//! `refam verify`, and the properties of `.fam`.

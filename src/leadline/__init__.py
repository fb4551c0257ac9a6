"""Leadline: raw seafloor surveys in, results that a hydrographer can sign out."""

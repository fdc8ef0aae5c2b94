project: larkspur

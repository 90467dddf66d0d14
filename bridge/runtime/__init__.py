"""What every part needs: processes, tasks, the database and gonogo's folders."""

from . import free_folder_names
from .cli import main

free_folder_names()
main()
